#note
@problemName p
@timeStamps false
@missing true
@univariate false
@dimensions 2
@equalLength true
@seriesLength 3
@classLabel true a b
@data
1,2,3:4,?,6:a
3,2,1:6,5,4:b
